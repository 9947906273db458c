description: XLM-RoBERTa with its top four layers fused.
encoder: FacebookAI/xlm-roberta-base
encoder_layers: [-4, -3, -2, -1]
# For another language, name your own labelled file.
train: 16r-es
learning_rate: 3e-5
num_train_epochs: 5
seed: 1
