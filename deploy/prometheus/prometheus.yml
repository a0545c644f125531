rule_files: [alerts.yml]

scrape_configs:
  - job_name: vingtun
    scrape_interval: 15s
    scheme: https
    authorization:
      # A file that holds the value of VINGTUN_METRICS_TOKEN.
      credentials_file: vingtun-metrics-token
    static_configs:
      # One target, the balancer. Every process gives the totals of the whole service, so a sum
      # over several targets would count everything several times.
      - targets: [vingtun.example.com]
