// Preloaded into the command, so that it draws as on a terminal of 80 columns with no colours.
delete process.env.NODE_OPTIONS;
for (const stream of [process.stdout, process.stderr])
  Object.assign(stream, { isTTY: true, columns: 80, rows: 40, hasColors: () => false });
