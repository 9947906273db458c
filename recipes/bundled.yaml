description: It is the package's default model, taught by a RoBERTa on nine kinds of English review.
teacher: bundled-steps/teacher.yaml
train: [14l, 14r]
test: [14l, 14r, mams:validation]
general_vectors: ${MSA_FMF_VECTORS}
unlabelled:
  # The texts that the first student learned from,
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 35211, sample: 10000, chosen_by: bundled-steps/gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 200000, sample: 6000, chosen_by: bundled-steps/gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/restaurant.txt", first: 350000, sample: 14000, chosen_by: bundled-steps/gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/hotel.txt", sample: 3000, chosen_by: bundled-steps/gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/phone.txt", sample: 3000, chosen_by: bundled-steps/gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/electronics.txt", sample: 3000, chosen_by: bundled-steps/gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/app.txt", sample: 3000, chosen_by: bundled-steps/gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/airline.txt", sample: 3000, chosen_by: bundled-steps/gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/clothing.txt", sample: 3000, chosen_by: bundled-steps/gold.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/household.txt", sample: 3000, chosen_by: bundled-steps/gold.yaml}
  # and those that it is least sure of.
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 35211, sample: 15000, chosen_by: bundled-steps/first-student.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 200000, sample: 14000, chosen_by: bundled-steps/first-student.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/restaurant.txt", first: 350000, sample: 23000, chosen_by: bundled-steps/first-student.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/hotel.txt", sample: 8000, chosen_by: bundled-steps/first-student.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/phone.txt", sample: 8000, chosen_by: bundled-steps/first-student.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/electronics.txt", sample: 8000, chosen_by: bundled-steps/first-student.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/app.txt", sample: 8000, chosen_by: bundled-steps/first-student.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/airline.txt", sample: 8000, chosen_by: bundled-steps/first-student.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/clothing.txt", sample: 8000, chosen_by: bundled-steps/first-student.yaml}
  - {file: "${MSA_FMF_DATA}/unlabelled/household.txt", sample: 8000, chosen_by: bundled-steps/first-student.yaml}
lstm_size: 192
vocabulary_size: 38000
learning_rate: 1e-2
per_device_train_batch_size: 256
num_train_epochs: 7
credits:
  - "General vectors: GloVe (Pennington, Socher and Manning 2014)."
  - "The teacher's encoder: RoBERTa (Liu et al. 2019)."
  - "Unlabelled text: reviews from Yelp, Amazon, TripAdvisor, Skytrax and other sites. They belong to their writers and the sites, and were used for research only."
limits:
  - "OATS marks only the targets of an opinion, so it counts many of this model's terms as wrong. F1 (recall; polarity accuracy on given terms) is 47.2 (60.2; 89.5) on hotels, 32.2 (32.8; 82.3) on courses and 20.5 (47.4; 77.7) on food, by `python -m benchmarks.other_domains`. OATS was labelled by Chebolu et al. 2024."
  - It is furthest from its teacher on apps, household goods and electronics. It misses aspects that are verbs ("fits well"), and marks some product names.
  - Now and then it gives a piece of a phrase ("of soup") or of a hyphenated word ("-proof"), mostly with a score under 0.6.
  - Polarity goes wrong most where it rests on knowledge of the world ("feels cheap"), or on several opinions in one sentence.
  - It reads text in lower case, and takes words that run together ("greatscreen") for one.
