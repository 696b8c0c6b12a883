import { byStem } from "../word-forms.js";

/** Each action, with its close synonyms and its nouns. */
const ACTIONS = {
  book: "book reserve reservation schedule secure pencil appointment",
  buy: "buy purchase order",
  pay: "pay payment charge bill debit settle",
  send: "send",
  ship: "ship deliver delivery dispatch",
  transfer: "transfer",
  open: "open create raise file log",
  add: "add addition include",
  donate: "donate donation",
  renew: "renew renewal",
  keep: "keep",
  play: "play playback stream cast",
  rent: "rent rental hire",
  tell: "tell notify inform",
  change: "change modify modification update amend amendment adjust adjustment alter edit switch",
  move: "move reschedule rebook redirect shift",
  exchange: "exchange swap replace replacement",
  increase: "increase",
  lower: "lower reduce reduction decrease",
  upgrade: "upgrade",
  downgrade: "downgrade",
  refund: "refund reimburse reimbursement",
  return: "return",
  cancel:
    "cancel cancellation cancelation terminate termination unsubscribe scrap stop disconnect discontinue void revoke",
  remove: "remove removal delete deletion erase drop",
  decline: "decline refuse reject deny",
  close: "close closure shut",
  pause: "pause suspend suspension postpone",
  block: "block freeze lock",
  activate: "activate activation enable",
  resume: "resume reactivate restore reinstate reconnect",
  deactivate: "deactivate deactivation disable",
  register: "register registration enrol enrolment enrollment subscribe",
} as const;

export type Action = keyof typeof ACTIONS;

const ACTION_OF = byStem(ACTIONS);

export function actionOf(stem: string): Action | undefined {
  return ACTION_OF.get(stem);
}

/** Looser words for an action, which say nothing new once it was asked: to reschedule is to change. */
export const ALSO_CALLED: Partial<Record<Action, readonly Action[]>> = {
  move: ["change", "send", "transfer"],
  change: ["move", "exchange"],
  book: ["buy"],
  pause: ["block"],
  exchange: ["change"],
  upgrade: ["change"],
  downgrade: ["change"],
  increase: ["change", "open"],
  lower: ["change"],
  transfer: ["send", "move", "pay"],
  pay: ["send"],
  buy: ["pay", "send", "book"],
  add: ["open", "book"],
  register: ["book"],
  activate: ["add", "book"],
  resume: ["activate"],
  rent: ["book"],
  cancel: ["remove"],
  close: ["cancel"],
  tell: ["send"],
  ship: ["send"],
};

/** Actions that bring a thing about. The thing often has the same name: an order, a booking, a charge. */
export const MAKING: ReadonlySet<Action> = new Set([
  "book",
  "buy",
  "rent",
  "pay",
  "send",
  "ship",
  "transfer",
  "add",
  "renew",
  "keep",
]);
export const UNDOING: ReadonlySet<Action> = new Set([
  "cancel",
  "remove",
  "decline",
  "close",
  "pause",
  "block",
  "deactivate",
]);
/** Actions that put a new value in the place of an old one. */
export const REPLACING: ReadonlySet<Action> = new Set(["change", "move", "exchange", "upgrade", "downgrade"]);
