name: roastery

schedules:
  - {name: nightly, cron: "0 2 * * *", timezone: Europe/London, build: changed}
