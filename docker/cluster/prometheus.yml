global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: kafka
    static_configs:
      - targets:
          - controller-1:9404
          - controller-2:9404
          - controller-3:9404
          - broker-1:9404
          - broker-2:9404
          - broker-3:9404
          - broker-4:9404
