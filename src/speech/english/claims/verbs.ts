import { byStem, stemSet } from "../word-forms.js";

/** Verbs of perceiving, thinking, saying and looking up. Every other verb is an action. */
export const NO_ACTION = stemSet(`
  see hear notice spot find locate look check doublecheck recheck search review examine inspect read scan browse
  view retrieve fetch access load identify verify validate authenticate match compare track trace count calculate
  recalculate compute estimate total tally figure determine discover learn gather research investigate explore
  consult analyse analyze assess evaluate test detect observe listen catch miss overlook lose narrow filter pick
  choose select shortlist query dig think believe know understand misunderstand mishear misheard misread misspoke
  assume guess suppose realise realize recognise recognize remember recall forget wonder consider decide expect hope
  want wish like love enjoy prefer intend mean plan imagine presume suspect doubt confuse mix muddle mistake
  interpret appreciate agree need try attempt fail round struggle wait encounter experience come go get keep seem
  appear happen work help serve use live say speak talk mention explain describe state repeat answer reply respond
  suggest recommend advise offer propose quote list outline summarise summarize cover clarify spell pronounce phrase
  apologise apologize thank promise warn interrupt refer discuss show provide present point note acknowledge ask
  tell greet price audit size weigh eyeball skim crunch comb scour sift survey study diagnose gauge measure`);

/** Participles that describe how a thing or a person is, and report no action of the bot's. */
export const DESCRIBES = stemSet(`
  locate base situate include exclude require allow permit entitle qualify limit restrict prohibit expect suppose
  design intend know call name interest please delight excite worry concern frustrate disappoint annoy tire satisfy
  surprise bother stress invite encourage welcome bless marry relate associate link tie attach connect disconnect
  equip staff own operate manage train license cover protect insure guarantee damage break delay expire outdate
  overdraw sell stock value rate rank cap fix leave crowd pack complicate detail dedicate commit oblige owe
  accept support affect hurt injure decline deny reject refuse prepare build found bake cook grill fry roast source
  cater discount mistake advance exceed steal teach discontinue`);

const ACTIONS = {
  cancel: `cancel stop terminate end close remove delete drop withdraw withdrawal void revoke unsubscribe unenrol scrap release
    deactivate disable erase undo`,
  book: "book reserve schedule appoint pencil rebook",
  join: "enrol register registration subscribe join waitlist add",
  change: `change update move reschedule switch modify modification amend edit adjust upgrade downgrade correct swap
    shift extend extension increase decrease reduce lower reset redirect reroute divert rearrange postpone bump rename alter revise
    convert`,
  pay: "pay charge debit bill settle transfer wire deposit deduct prepay repay",
  refund: "refund reimburse credit waive reverse compensate forgive",
  send: `send resend email text message mail forward notify inform alert ship dispatch deliver delivery share page fax
    contact`,
  order: "order reorder buy purchase refill renew renewal",
  return: "return",
  exchange: "exchange replace",
  block: "block freeze lock suspend suspension pause",
  unblock: "unblock unfreeze unlock reactivate restore resume reinstate activate enable",
  record: "record log file report lodge escalate flag mark store",
  approve: "approve authorise authorize accept",
  // These say only that something was done. A noun beside them may say what.
  any: `do complete process confirm set sort handle finish finalise finalize submit place make create issue start
    initiate open raise apply put enter receive arrange organise organize request save secure hold assign
    generate fix resolve action execute redeem post clear take give`,
};

/** Verbs that can report the same write. */
export type Action = keyof typeof ACTIONS;
export const ACTION_OF = byStem(ACTIONS);
