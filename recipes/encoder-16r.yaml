base: encoder-14r.yaml
description: RoBERTa, which read restaurant reviews and then learned the gold labels of SemEval-2016 restaurants.
train: 16r
test: 16r
