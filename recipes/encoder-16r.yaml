base: encoder-14l.yaml
description: RoBERTa with its top four layers fused, trained on the gold labels of SemEval-2016 restaurants alone.
train: 16r
test: 16r
