import { contentWords } from '../english/words.js';

/** Words with which a writer joins, orders and reports facts. That the evidence lacks one says nothing. */
export const GLUE =
  contentWords(`other another hand either both between among during through throughout along across under
  over after before later first second third next last finally then additionally additional addition furthermore moreover
  therefore thus hence overall although though despite whereas rather instead regarding regardless according based due
  including include includes involve involves comprise consist contain provide provides offer offers help helps allow
  allows make makes making use uses used using depend depends depending refer refers mean means meaning describe discuss
  mention mentioned state stated suggest suggests indicate explain note noted summarize summary conclude conclusion answer
  question passage passages document context information given following follow step steps main primary primarily key
  various several different difference differences variety specific specifically certain particular particularly
  especially general generally typically usually often approximately around more most less type kind form method option
  example factor point part term process become ensure sure consider try determine known called considered
  itself themselves yourself someone individual people person correct brief briefly explicitly`);
