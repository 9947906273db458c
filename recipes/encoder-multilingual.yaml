description: XLM-RoBERTa, trained on the gold labels of one language.
encoder: FacebookAI/xlm-roberta-base
# For another language, name your own labelled file.
train: 16r-es
credits:
  - "The encoder: XLM-RoBERTa (Conneau et al. 2020)."
classifier_sees: [last_layer]
adversarial: 0.03
learning_rate: 5e-5
per_device_train_batch_size: 32
num_train_epochs: 10
load_best_model_at_end: false
seed: 1
