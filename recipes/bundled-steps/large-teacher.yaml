description: A large RoBERTa, which read reviews of nine kinds and then learned the two 2014 sets.
encoder: FacebookAI/roberta-large
train: [14l, 14r]
exclude: [14l:test, 14r:test, mams:validation]
unlabelled:
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 70000}
  - {file: "${MSA_FMF_DATA}/unlabelled/restaurant.txt", first: 50000}
  - {file: "${MSA_FMF_DATA}/unlabelled/hotel.txt", first: 25000}
  - {file: "${MSA_FMF_DATA}/unlabelled/phone.txt", first: 25000}
  - {file: "${MSA_FMF_DATA}/unlabelled/electronics.txt", first: 25000}
  - {file: "${MSA_FMF_DATA}/unlabelled/app.txt", first: 25000}
  - {file: "${MSA_FMF_DATA}/unlabelled/airline.txt", first: 25000}
  - {file: "${MSA_FMF_DATA}/unlabelled/clothing.txt", first: 25000}
  - {file: "${MSA_FMF_DATA}/unlabelled/household.txt", first: 25000}
masked_lm_epochs: 1
masked_lm_batch_size: 256
classifier_sees: [last_layer]
adversarial: 0.03
learning_rate: 3e-5
per_device_train_batch_size: 64
num_train_epochs: 6
load_best_model_at_end: false
