description: RoBERTa, which read laptop reviews and then learned the gold labels of SemEval-2014 laptops.
encoder: FacebookAI/roberta-base
train: 14l
test: 14l
unlabelled:
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 35000}
credits:
  - "The encoder: RoBERTa (Liu et al. 2019)."
  - "Unlabelled text: reviews that belong to their writers and sites, used for research only."
masked_lm_epochs: 1
masked_lm_batch_size: 64
classifier_sees: [last_layer]
polarity: false
adversarial: 0.03
learning_rate: 5e-5
per_device_train_batch_size: 32
num_train_epochs: 8
load_best_model_at_end: false
seed: 1
