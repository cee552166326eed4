from depot import user
