description: A plain token classifier trained on a related corpus, for a trial to start from.
encoder: FacebookAI/roberta-base
classifier_sees: [last_layer]
polarity: false
train: mams
exclude: [14l:test, 16r:train, 16r:test]
per_device_train_batch_size: 32
num_train_epochs: 2
load_best_model_at_end: false
