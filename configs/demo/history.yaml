# A made-up week in a made-up repository. `{key}` becomes a made-up token when the demo runs.
question: why did we drop Redis for the queue?
chats:
  - host: claude-code
    days_ago: 6
    branch: main
    exchanges:
      - prompt: Orders get lost when the worker restarts. Should the job queue stay on Redis?
        answer: >-
          No. Redis runs without persistence here, so a restart drops every queued job. I moved
          the queue to a PostgreSQL table read with SKIP LOCKED, so that a job is committed in the
          same transaction as its order.
      - prompt: "remember this: the job queue lives in PostgreSQL, not Redis"
        answer: Noted.
  - host: copilot-cli
    days_ago: 3
    branch: main
    exchanges:
      - prompt: The release script gets a 401 from GitHub. My token is {key}, what is wrong?
        answer: >-
          The token lacks the write:packages scope, which publishing the image needs. Make a new
          one with that scope, and revoke this one, since it has been pasted into a chat.
  - host: claude-code
    days_ago: 1
    branch: refunds
    exchanges:
      - prompt: Add partial refunds to the payments API, with amounts in cents.
        answer: >-
          Partial refunds work through POST /orders/{id}/refunds, and their sum cannot exceed the
          amount that was captured. Should a refund also return the items to stock?
