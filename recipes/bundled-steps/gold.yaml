description: The bundled network, trained on gold labels alone. It chooses the first texts for the teacher.
train: [14l, 14r]
exclude: [14l:test, 14r:test, mams:validation]
general_vectors: ${MSA_FMF_VECTORS}
# The first 35,211 lines of laptop.txt are about laptops, and the rest about tablets.
unlabelled:
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 35211}
  - {file: "${MSA_FMF_DATA}/unlabelled/laptop.txt", first: 200000}
  - {file: "${MSA_FMF_DATA}/unlabelled/restaurant.txt", first: 350000}
  - {file: "${MSA_FMF_DATA}/unlabelled/hotel.txt"}
  - {file: "${MSA_FMF_DATA}/unlabelled/phone.txt"}
  - {file: "${MSA_FMF_DATA}/unlabelled/electronics.txt"}
  - {file: "${MSA_FMF_DATA}/unlabelled/app.txt"}
  - {file: "${MSA_FMF_DATA}/unlabelled/airline.txt"}
  - {file: "${MSA_FMF_DATA}/unlabelled/clothing.txt"}
  - {file: "${MSA_FMF_DATA}/unlabelled/household.txt"}
general_vector_size: 128
domain_vector_size: 64
vocabulary_size: 40000
ngram_buckets: 15000
lstm_size: 128
attention_size: 128
attention_heads: 4
dropout: 0.3
learning_rate: 4e-3
per_device_train_batch_size: 32
num_train_epochs: 10
