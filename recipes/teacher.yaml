description: The bundled model's teacher. It ends on the 2014 sets alone, to mark terms as they do.
checkpoint: teacher-related.yaml
train: [14l, 14r]
exclude: [14l:test, 14r:test, mams:validation]
learning_rate: 3e-5
num_train_epochs: 2
