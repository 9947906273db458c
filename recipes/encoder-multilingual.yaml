description: XLM-RoBERTa, fine-tuned on one labelled file.
encoder: FacebookAI/xlm-roberta-base
head: constrained
# For another language, name your own labelled file.
train: 16r-es
learning_rate: 4e-5
num_train_epochs: 4
seed: 1
