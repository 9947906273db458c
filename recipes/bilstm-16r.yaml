base: bilstm-14l.yaml
description: The paper's full model, trained on the gold labels of SemEval-2016 restaurants alone.
train: 16r
test: 16r
unlabelled:
  - {file: "${MSA_FMF_DATA}/unlabelled/restaurant.txt"}
domain_vector_passes: 9
swapped_copies: 4
num_train_epochs: 6
