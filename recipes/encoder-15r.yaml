base: encoder-14l.yaml
description: RoBERTa with its top four layers fused, trained on the gold labels of SemEval-2015 restaurants alone.
train: 15r
test: 15r
