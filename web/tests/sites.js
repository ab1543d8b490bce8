// Rule files for the tests of the playground.

/** Whole rules that give every tool this many cores. */
export const rules = (cores, destination = "d") =>
  `tools:\n  .*:\n    cores: ${cores}\ndestinations:\n  ${destination}:\n    runner: local\n`;

export const override = (cores) => `tools:\n  .*:\n    cores: ${cores}\n`;

/** A large site: 30 files with 900 tools, whose ids are as long as the Tool Shed's. */
export function largeSite() {
  const tool = (group, number) =>
    `  toolshed.example.org/repos/owner_${group}/suite_${group}/tool_${group}_${number}/.*:\n` +
    `    cores: ${(number % 8) + 1}\n    mem: cores * 3.8\n    rules:\n` +
    `      - if: input_size > ${number + 1}\n        mem: ${64 + number}\n`;
  const file = (_, group) => [
    `tools_of_community_${String(group).padStart(2, "0")}.yml`,
    `tools:\n${Array.from({ length: 31 }, (_, number) => tool(group, number)).join("")}`,
  ];
  return { "defaults.yml": rules(1, "cluster"), ...Object.fromEntries(Array.from({ length: 29 }, file)) };
}
