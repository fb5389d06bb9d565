churn:
  fields:
    rate:
      required: true
