// How long `lineage --help` takes, which is the cost of loading the command.
export const title = "--help, against a bare node start";
export const target = 2;
export const rounds = 41;

export function prepare({ repository }) {
  const { node, lineage } = repository({ "README.md": "" });
  return { subject: () => lineage(["--help"]), baseline: () => node(["-e", ""]) };
}
