# The settings that a recipe may leave out. A run takes `always`, then the section for its starting point.
always:
  eval_strategy: epoch
  save_strategy: epoch
  save_total_limit: 1
  load_best_model_at_end: true
  metric_for_best_model: f1
  logging_strategy: epoch
  per_device_train_batch_size: 16
  warmup_steps: 0.1
  report_to: none

new_bilstm:
  learning_rate: 2e-3
  num_train_epochs: 25

new_encoder:
  dropout: 0.1
  learning_rate: 4e-5
  weight_decay: 0.01
  num_train_epochs: 4

trained_bilstm:
  freeze_vectors: true
  learning_rate: 1e-3
  num_train_epochs: 8

trained_encoder:
  learning_rate: 3e-5
  weight_decay: 0.01
  num_train_epochs: 3

# Over `new_bilstm`, for a run with a teacher.
student:
  general_vector_size: 128
  domain_vector_size: 64
  ngram_buckets: 15000
  lstm_size: 128
  attention_size: 128
  attention_heads: 4
  dropout: 0.1
  freeze_vectors: false
  half_vectors: true
  vocabulary_size: 40000
  noise: 0.03
  gold_repeats: 3
  learning_rate: 5e-3
  warmup_steps: 0.03
  per_device_train_batch_size: 128
  num_train_epochs: 8
