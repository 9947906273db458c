base: encoder-14r.yaml
description: RoBERTa, trained on the gold labels of SemEval-2014 laptops alone.
train: 14l
test: 14l
