description: RoBERTa, trained on the gold labels of SemEval-2014 restaurants alone.
encoder: FacebookAI/roberta-base
head: constrained
polarity: false
train: 14r
test: 14r
load_best_model_at_end: false
seed: 1
