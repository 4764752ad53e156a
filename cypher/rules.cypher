// The grammar's rules, by their lift among known cases or rarest first.
// $by (lift|rarity) = "lift": the order. Lift goes by the low end of its interval, then by count
// $limit = 20: how many
// Phrase: Rules by lift
// Phrase: Rarest rules {"by": "rarity"}
MATCH (node:GraphadRule {prefix: 'graphad'})
RETURN node.ruleId AS rule_id, node.name AS rule, node.vertices AS vertices,
       node.instances AS instances, node.reviewed AS reviewed, node.confirmed AS confirmed,
       node.lift AS lift, node.liftLow AS lift_low, node.liftHigh AS lift_high,
       node.significant AS significant, node
ORDER BY CASE $by WHEN 'lift' THEN -coalesce(lift_low, -1) END,
         CASE $by WHEN 'lift' THEN -instances ELSE instances END, vertices DESC, rule_id
LIMIT toInteger($limit)
