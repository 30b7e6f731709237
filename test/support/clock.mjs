// Preloaded into the command to put its clock ahead by SECONDS_AHEAD.
const ahead = Number(process.env.SECONDS_AHEAD) * 1000;
const RealDate = Date;

globalThis.Date = class extends RealDate {
  constructor(...args) {
    super(...(args.length > 0 ? args : [RealDate.now() + ahead]));
  }

  static now() {
    return RealDate.now() + ahead;
  }
};
