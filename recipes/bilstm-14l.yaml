description: The paper's full model, trained on the gold labels of SemEval-2014 laptops alone.
train: 14l
test: 14l
unlabelled:
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 100000}
general_vectors: ${MSA_FMF_VECTORS}
credits:
  - "General vectors: GloVe (Pennington, Socher and Manning 2014)."
  - "Domain vectors: fastText on reviews that belong to their writers and sites, used for research only."
head: constrained
polarity: false
lowercase: false
vocabulary_size: 60000
learning_rate: 5e-3
per_device_train_batch_size: 64
num_train_epochs: 25
load_best_model_at_end: false
seed: 1
