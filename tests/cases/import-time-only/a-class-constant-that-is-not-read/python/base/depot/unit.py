class Client:
    RETRIES = 3

    def get(self):
        return 1

    def retry(self):
        return self.RETRIES
