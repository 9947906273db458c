base: encoder-14r.yaml
description: RoBERTa, trained on the gold labels of SemEval-2016 restaurants alone.
train: 16r
test: 16r
num_train_epochs: 5
