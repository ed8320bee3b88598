# For promtool test rules. The path starts at this file.
rule_files: [../../../../../../../deploy/monitoring/alerts.yml]

tests:
  - name: Dead-letter and expiry queues are known by their role, whatever their names
    interval: 1m
    input_series:
      - {series: 'spillway_queue_role{queue="orders.failed",role="dead_letter"}', values: 1x30}
      - {series: 'spillway_queue_depth{queue="orders.failed"}', values: 3x30}
      - {series: 'spillway_queue_problem{queue="orders.failed",cause="no_consumer"}', values: 1x30}
      - {series: 'spillway_queue_oldest_age_seconds{queue="orders.failed"}', values: 1000x30}
      - {series: 'spillway_queue_role{queue="late",role="expiry"}', values: 1x30}
      - {series: 'spillway_queue_depth{queue="late"}', values: 3x30}
      - {series: 'spillway_queue_fill_ratio{queue="late"}', values: 1x30}
      - {series: 'spillway_queue_oldest_age_seconds{queue="late"}', values: 1000x30}
      - {series: 'spillway_queue_depth{queue="DLQ"}', values: 3x30}
      - {series: 'spillway_queue_problem{queue="DLQ",cause="paused"}', values: 1x30}
      - {series: 'spillway_queue_oldest_age_seconds{queue="DLQ"}', values: 1000x30}
    promql_expr_test:
      - expr: count by (alertname, queue) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="SpillwayDeadLetters",queue="orders.failed"}', value: 1}
          - {labels: '{alertname="SpillwayQueueStuck",queue="DLQ"}', value: 1}
          - {labels: '{alertname="SpillwayQueueBehind",queue="DLQ"}', value: 1}

  - name: A cluster is quiet while whole, warns of one lost node, and is critical with two
    interval: 1m
    input_series:
      - {series: 'up{job="spillway",instance="a"}', values: 1x30}
      - {series: 'up{job="spillway",instance="b"}', values: 1x19 0x10}
      - {series: 'up{job="spillway",instance="c"}', values: 1x9 0x20}
      - {series: 'spillway_active{job="spillway",instance="a"}', values: 1x19 0x10}
      - {series: 'spillway_active{job="spillway",instance="b"}', values: 0x19}
      - {series: 'spillway_cluster_leader{job="spillway",instance="a"}', values: 1x19 0x10}
      - {series: 'spillway_cluster_leader{job="spillway",instance="b"}', values: 0x19}
      - {series: 'spillway_cluster_has_leader{job="spillway",instance="a"}', values: 1x19 0x10}
      - {series: 'spillway_cluster_member_up{job="spillway",instance="a",member="c"}', values: 1x9 0x20}
      - {series: 'spillway_cluster_member_up{job="spillway",instance="b",member="c"}', values: 1x9 0x9}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 9m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="SpillwayDown"}', value: 1}
          - {labels: '{alertname="SpillwayMemberAway"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 29m
        exp_samples:
          - {labels: '{alertname="SpillwayDown"}', value: 2}
          - {labels: '{alertname="SpillwayNoBroker"}', value: 1}
          - {labels: '{alertname="SpillwayNodeWithoutLeader"}', value: 1}

  - name: A certificate warns three weeks ahead
    interval: 1m
    input_series:
      - {series: 'spillway_certificate_expiry_timestamp_seconds{store="keyStore"}', values: 1815000x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 5m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="SpillwayCertificateExpiring"}', value: 1}]
