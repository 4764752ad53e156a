// One rule in words, its statistics, and a query that finds its matches.
// $rule: the rule's id
// Phrase: Rule $rule
MATCH (node:GraphadRule {prefix: 'graphad', ruleId: $rule})
RETURN node.ruleId AS rule_id, node.name AS rule, node.sentence AS sentence,
       node.vertices AS vertices, node.instances AS instances, node.support AS support,
       node.reviewed AS reviewed, node.confirmed AS confirmed, node.baseRate AS base_rate,
       node.lift AS lift, node.liftLow AS lift_low, node.liftHigh AS lift_high,
       node.significant AS significant, node.nearestRuleId AS nearest_rule_id,
       node.difference AS difference, node.monitor AS monitor, node
