# Alert rules for Prometheus. They expect every broker and every controller of one
# cluster to be scraped by a job named kafka. docs/en/metrics.md explains them.
groups:
  - name: kafka
    rules:
      - alert: KafkaNodeDown
        expr: up{job="kafka"} == 0
        for: 30s
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: KafkaUnderReplicatedPartitions
        expr: kafka_server_replicamanager_underreplicatedpartitions > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} partition(s) that {{ $labels.instance }} leads lack a replica"

      - alert: KafkaUnderMinIsr
        expr: kafka_server_replicamanager_underminisrpartitioncount > 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partition(s) that {{ $labels.instance }} leads refuse acks=all"

      - alert: KafkaOfflinePartitions
        expr: max(kafka_controller_kafkacontroller_offlinepartitionscount) > 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partition(s) have no leader"

      # With every controller down there is no sample to add up, and the sum must still be 0.
      - alert: KafkaNoActiveController
        expr: (sum(kafka_controller_kafkacontroller_activecontrollercount) or vector(0)) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "No controller is active"

      - alert: KafkaUncleanElection
        expr: sum(increase(kafka_controller_controllerstats_uncleanleaderelections_total[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "A leader was elected that may lack acknowledged records"

      - alert: KafkaHandlersBusy
        expr: rate(kafka_server_kafkarequesthandlerpool_brokerrequesthandleravgidlepercent_count[2m]) / 1e9 < 0.2
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The handlers of {{ $labels.instance }} are idle less than 20% of the time"

      # A lag of 1 may be only a transaction's marker.
      - alert: KafkaConsumerStuck
        expr: kafka_consumergroup_lag > 1 and changes(kafka_consumergroup_current_offset[2m]) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.consumergroup }} does not advance on {{ $labels.topic }}-{{ $labels.partition }}"
