base: encoder-14l.yaml
unlabelled:
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 300000}
masked_lm_batch_size: 256
