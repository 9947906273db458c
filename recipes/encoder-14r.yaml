base: encoder-14l.yaml
description: RoBERTa with its top four layers fused, trained on the gold labels of SemEval-2014 restaurants alone.
train: 14r
test: 14r
