base: encoder-14r.yaml
description: RoBERTa, which read restaurant reviews and then learned the gold labels of SemEval-2015 restaurants.
train: 15r
test: 15r
