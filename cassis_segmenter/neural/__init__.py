"""Networks, training and the GPU path. The only importer of torch and transformers."""
