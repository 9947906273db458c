base: encoder-14r.yaml
description: RoBERTa, trained on the gold labels of SemEval-2015 restaurants alone.
train: 15r
test: 15r
num_train_epochs: 5
