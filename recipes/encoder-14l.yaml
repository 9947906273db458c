description: RoBERTa with its top four layers fused, trained on the gold labels of SemEval-2014 laptops alone.
encoder: FacebookAI/roberta-base
encoder_layers: [-4, -3, -2, -1]
polarity: false
train: 14l
test: 14l
seed: 1
