base: encoder-14l.yaml
description: RoBERTa, which read restaurant reviews and then learned the gold labels of SemEval-2014 restaurants.
train: 14r
test: 14r
unlabelled:
  - {file: "${MSA_FMF_DATA}/unlabelled/restaurant.txt", first: 35000}
