base: encoder-14l.yaml
description: RoBERTa, which read laptop reviews and then learned the gold labels of SemEval-2014 laptops.
unlabelled:
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 100000}
credits:
  - "Unlabelled text: reviews that belong to their writers and sites, used for research only."
masked_lm_epochs: 1
masked_lm_batch_size: 64
adversarial: 0.03
learning_rate: 5e-5
per_device_train_batch_size: 32
num_train_epochs: 8
