description: The bundled model's teacher, trained on the 2014 laptop and restaurant sets together.
encoder: FacebookAI/roberta-base
encoder_layers: [-4, -3, -2, -1]
train: [14l, 14r]
exclude: [14l:test, 14r:test, mams:validation]
learning_rate: 5e-5
num_train_epochs: 4
