version: v2
lint:
  use: [STANDARD]
  except:
    # Methods return the resource itself, as in Google's API guidelines, so that REST and gRPC share one shape.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
