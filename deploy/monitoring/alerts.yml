# Alert rules for Prometheus. They take the servers of one job for one broker or one cluster.
groups:
  - name: spillway-server
    rules:
      - alert: SpillwayDown
        expr: up{job=~"spillway.*"} == 0
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not answer."}
      - alert: SpillwayNoBroker
        expr: max by (job) (up{job=~"spillway.*"}) unless max by (job) (spillway_active) == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No server of {{ $labels.job }} serves clients."}
      - alert: SpillwayUnhealthy
        expr: spillway_problem == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The broker is not taking writes: {{ $labels.reason }}"}
      - alert: SpillwayDiskFilling
        expr: predict_linear(spillway_disk_free_bytes[1h], 4 * 3600) < spillway_disk_floor_bytes
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "At this rate, sends will be refused within four hours."}
      - alert: SpillwaySyncsSlow
        expr: histogram_quantile(0.99, rate(spillway_sync_wait_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "One commit in a hundred waits over 250 ms to become durable."}
      - alert: SpillwayCertificateExpiring
        expr: spillway_certificate_expiry_timestamp_seconds - time() < 21 * 86400
        labels: {severity: warning}
        annotations: {summary: "A certificate of {{ $labels.store }} has under three weeks left."}
      - alert: SpillwayCollectingGarbage
        expr: sum by (job, instance) (rate(jvm_gc_collection_seconds_total{job=~"spillway.*"}[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} spends a quarter of its time collecting garbage."}
      - alert: SpillwayOutOfFiles
        expr: process_files_open_files{job=~"spillway.*"} / process_files_max_files > 0.8
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is close to its limit on open files."}

  - name: spillway-queues
    rules:
      - alert: SpillwayQueueStuck
        expr: spillway_queue_problem unless ignoring (cause, role) spillway_queue_role{role="dead_letter"}
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.queue }} is not moving: {{ $labels.cause }}."}
      - alert: SpillwayQueueBehind
        expr: spillway_queue_oldest_age_seconds > 900 unless ignoring (role) spillway_queue_role
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Messages wait over 15 minutes in {{ $labels.queue }}."}
      - alert: SpillwayQueueNearlyFull
        expr: spillway_queue_fill_ratio > 0.8 unless ignoring (role) spillway_queue_role{role="expiry"}
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.queue }} is close to its limit."}
      - alert: SpillwayDeadLetters
        expr: spillway_queue_depth > 0 and ignoring (role) spillway_queue_role{role="dead_letter"}
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.queue }} holds messages that ran out of delivery attempts."}
      - alert: SpillwayMessagesExpiring
        expr: increase(spillway_queue_expired_total[10m]) > 0
        labels: {severity: warning}
        annotations: {summary: "Messages have expired in {{ $labels.queue }}."}
      - alert: SpillwaySendsRefused
        expr: increase(spillway_messages_refused_total[10m]) > 0
        labels: {severity: warning}
        annotations: {summary: "The broker has refused messages. Its log says why."}
      - alert: SpillwayBranchInDoubt
        expr: min_over_time(spillway_branches_in_doubt[10m]) > 0
        labels: {severity: warning}
        annotations: {summary: "There has been a prepared XA branch at every scrape for ten minutes."}

  - name: spillway-cluster
    rules:
      - alert: SpillwayNodeWithoutLeader
        expr: spillway_cluster_has_leader == 0
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} hears from no leader."}
      - alert: SpillwayMemberAway
        expr: spillway_cluster_member_up == 0 and on (job, instance) spillway_cluster_leader == 1
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "The leader does not reach {{ $labels.member }}, so the cluster has less to spare."}
      - alert: SpillwayMemberBehind
        expr: spillway_cluster_member_lag_entries > 10000 and on (job, instance) spillway_cluster_leader == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.member }} is far behind the leader."}
      - alert: SpillwayLeaderUnsteady
        expr: max by (job) (changes(spillway_cluster_term[15m])) > 3
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.job }} keeps electing leaders. Look for pauses, slow disks or lost packets."}
