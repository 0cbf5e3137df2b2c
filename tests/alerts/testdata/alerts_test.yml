# Each rule fires on its fault, and keeps quiet on what only looks like it. A value lasts 15 s.
rule_files: [../../../config/alerts.yml]
evaluation_interval: 15s

tests:
  - name: a node that stays down, and not one that misses a scrape or is no Kafka
    interval: 15s
    input_series:
      - {series: 'up{job="kafka", instance="a"}', values: 1 0 0 0}
      - {series: 'up{job="kafka", instance="b"}', values: 1 1 1 0}
      - {series: 'up{job="other", instance="c"}', values: 0 0 0 0}
    alert_rule_test:
      - eval_time: 45s
        alertname: KafkaNodeDown
        exp_alerts:
          - exp_labels: {severity: warning, job: kafka, instance: a}
            exp_annotations: {summary: a does not answer}

  - name: replicas that stay away, and not a quick restart
    interval: 15s
    input_series:
      - {series: 'kafka_server_replicamanager_underreplicatedpartitions{instance="a"}', values: 3x10}
      - {series: 'kafka_server_replicamanager_underreplicatedpartitions{instance="b"}', values: 0x3 3x6}
      - {series: 'kafka_server_replicamanager_underminisrpartitioncount{instance="a"}', values: 0x3 2x6}
      - {series: 'kafka_server_replicamanager_underminisrpartitioncount{instance="b"}', values: 0x10}
    alert_rule_test:
      - eval_time: 2m
        alertname: KafkaUnderReplicatedPartitions
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: 3 partition(s) that a leads lack a replica}
      - eval_time: 2m
        alertname: KafkaUnderMinIsr
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: 2 partition(s) that a leads refuse acks=all}

  - name: offline partitions count once, though each of Kafka's controllers reports them
    interval: 15s
    input_series:
      - {series: 'kafka_controller_kafkacontroller_offlinepartitionscount{instance="a"}', values: 0x3 2x3}
      - {series: 'kafka_controller_kafkacontroller_offlinepartitionscount{instance="b"}', values: 0x3 2x3}
    alert_rule_test:
      - {eval_time: 45s, alertname: KafkaOfflinePartitions}
      - eval_time: 90s
        alertname: KafkaOfflinePartitions
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 2 partition(s) have no leader}

  - name: no quorum, and then no controller at all, but not a failover
    interval: 15s
    input_series:
      - {series: 'kafka_controller_kafkacontroller_activecontrollercount{instance="a"}', values: 1 0 0 0 0 0 0 stale}
      - {series: 'kafka_controller_kafkacontroller_activecontrollercount{instance="b"}', values: 0 0 1 1 0 0 0 stale}
    alert_rule_test:
      - {eval_time: 45s, alertname: KafkaNoActiveController}
      - eval_time: 90s
        alertname: KafkaNoActiveController
        exp_alerts: &no-controller
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No controller is active}
      - {eval_time: 3m, alertname: KafkaNoActiveController, exp_alerts: *no-controller}

  - name: an unclean election, for ten minutes
    interval: 15s
    input_series:
      - {series: 'kafka_controller_controllerstats_uncleanleaderelections_total{instance="a"}', values: 4x3 5x60}
    alert_rule_test:
      - {eval_time: 45s, alertname: KafkaUncleanElection}
      - eval_time: 1m
        alertname: KafkaUncleanElection
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: A leader was elected that may lack acknowledged records}
      - {eval_time: 12m, alertname: KafkaUncleanElection}

  - name: handlers that are idle a tenth of the time, and not half
    interval: 15s
    input_series:
      - {series: 'kafka_server_kafkarequesthandlerpool_brokerrequesthandleravgidlepercent_count{instance="a"}', values: 0+1500000000x40}
      - {series: 'kafka_server_kafkarequesthandlerpool_brokerrequesthandleravgidlepercent_count{instance="b"}', values: 0+7500000000x40}
    alert_rule_test:
      - eval_time: 9m
        alertname: KafkaHandlersBusy
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: The handlers of a are idle less than 20% of the time}

  - name: a group that stands still, and not a busy one or one behind a marker
    interval: 15s
    input_series:
      - {series: 'kafka_consumergroup_lag{consumergroup="stuck", topic="t", partition="0"}', values: 40x40}
      - {series: 'kafka_consumergroup_current_offset{consumergroup="stuck", topic="t", partition="0"}', values: 10x40}
      - {series: 'kafka_consumergroup_lag{consumergroup="busy", topic="t", partition="0"}', values: 9000x40}
      - {series: 'kafka_consumergroup_current_offset{consumergroup="busy", topic="t", partition="0"}', values: 0+500x40}
      - {series: 'kafka_consumergroup_lag{consumergroup="marker", topic="t", partition="0"}', values: 1x40}
      - {series: 'kafka_consumergroup_current_offset{consumergroup="marker", topic="t", partition="0"}', values: 10x40}
    alert_rule_test:
      - eval_time: 9m
        alertname: KafkaConsumerStuck
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: stuck, topic: t, partition: "0"}
            exp_annotations: {summary: stuck does not advance on t-0}
