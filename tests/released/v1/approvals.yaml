# Decisions recorded by `driftgate review` and `driftgate approve`. Commit this file.
version: 1
approvals:
- fingerprint: 795d3c46
  decision: approved
  reason: It is a sample.
  kind: finding
  path: plans/stale.md
  subject: parse_coupon()
  date: '2026-12-27'
- fingerprint: 9dd966bf
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: 8c03ab65
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: 11fcba50
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: 631fcb3b
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: e59c58e5
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: 99e5df3e
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: 965a7379
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: 7cec5a23
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: 42cef16d
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: 3faf7605
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: 7827fe41
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: b789d673
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: 06ff01ec
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: 1628531a
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: c94f10f3
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: 531f67e3
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: d2eb3a41
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: a00daa3b
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: 5810b5fd
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
- fingerprint: 6ff4efe3
  decision: approved
  reason: It is a sample.
  kind: mutant
  path: shop/fees.py
  subject: Basket.label
  date: '2026-12-27'
