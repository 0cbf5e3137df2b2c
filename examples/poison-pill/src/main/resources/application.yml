# With no profile, one record that is not JSON stops the listener for good.
# Each of the three profiles at the end hands such a record to the error handler.
spring:
  kafka:
    bootstrap-servers: localhost:9092
    producer:
      value-serializer: org.springframework.kafka.support.serializer.JacksonJsonSerializer
    consumer:
      group-id: shipping
      auto-offset-reset: earliest
      value-deserializer: org.springframework.kafka.support.serializer.JacksonJsonDeserializer
      properties:
        spring.json.value.default.type: example.Order
        spring.json.use.type.headers: false
  main:
    banner-mode: "off"

# Short lines, and exceptions without their stack traces.
logging:
  pattern:
    console: "%d{HH:mm:ss.SSS} %p %m%n%ex{0}"
  level:
    root: warn
    example.Warehouse: info

---
spring:
  config:
    activate:
      on-profile: skip | dead-letter | retry-topics
  kafka:
    consumer:
      value-deserializer: org.springframework.kafka.support.serializer.ErrorHandlingDeserializer
      properties:
        spring.deserializer.value.delegate.class: org.springframework.kafka.support.serializer.JacksonJsonDeserializer
