replicas: 0
