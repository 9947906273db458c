# Sized for a GPU.
base: bundled.yaml
description: The bundled model's shape, taught by a large RoBERTa on nine kinds of English review.
teacher: bundled-steps/large-teacher.yaml
# The first 35,211 lines of laptop.txt are about laptops, and the rest about tablets.
unlabelled:
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 35211, spliced: 150000}
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 200000}
  - {file: "${MSA_FMF_DATA}/unlabelled/restaurant.txt", first: 350000}
  - {file: "${MSA_FMF_DATA}/unlabelled/hotel.txt", spliced: 150000}
  - {file: "${MSA_FMF_DATA}/unlabelled/phone.txt", spliced: 150000}
  - {file: "${MSA_FMF_DATA}/unlabelled/electronics.txt", spliced: 150000}
  - {file: "${MSA_FMF_DATA}/unlabelled/app.txt", spliced: 150000}
  - {file: "${MSA_FMF_DATA}/unlabelled/airline.txt", spliced: 150000}
  - {file: "${MSA_FMF_DATA}/unlabelled/clothing.txt", spliced: 150000}
  - {file: "${MSA_FMF_DATA}/unlabelled/household.txt", spliced: 150000}
gold_repeats: 5
per_device_train_batch_size: 1024
dataloader_num_workers: 6
limits: []
