base: encoder-15r.yaml
unlabelled:
  - {file: "${MSA_FMF_DATA}/unlabelled/restaurant.txt", first: 300000}
masked_lm_batch_size: 256
