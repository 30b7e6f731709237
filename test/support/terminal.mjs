// Preloaded into the command, so that it draws its progress as on a terminal with no colours.
delete process.env.NODE_OPTIONS;
Object.assign(process.stderr, { isTTY: true, columns: 120, rows: 40, hasColors: () => false });
