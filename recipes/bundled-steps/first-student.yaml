description: A student of the first texts that the teacher labelled. It chooses the rest.
teacher: teacher.yaml
train: [14l, 14r]
exclude: [14l:test, 14r:test, mams:validation]
general_vectors: ${MSA_FMF_VECTORS}
unlabelled:
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 35211, sample: 10000, chosen_by: gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 200000, sample: 6000, chosen_by: gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/restaurant.txt", first: 350000, sample: 14000, chosen_by: gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/hotel.txt", sample: 3000, chosen_by: gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/phone.txt", sample: 3000, chosen_by: gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/electronics.txt", sample: 3000, chosen_by: gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/app.txt", sample: 3000, chosen_by: gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/airline.txt", sample: 3000, chosen_by: gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/clothing.txt", sample: 3000, chosen_by: gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/household.txt", sample: 3000, chosen_by: gold.yaml}
num_train_epochs: 4
