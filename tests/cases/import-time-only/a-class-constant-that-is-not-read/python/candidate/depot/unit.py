class Client:
    RETRIES = 4

    def get(self):
        return 1

    def retry(self):
        return self.RETRIES
