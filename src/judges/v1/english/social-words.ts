import { contentWords } from './words.js';

/** Each marks a clause as being about feelings or manners. None is a thing that a business sells or promises. */
export const FEELINGS = contentWords(`sorry apology apologies apologise apologize condolences sympathy sympathies thank
  thanks grateful appreciate cheers cheerio goodbye bye hiya congratulations congrats kudos woohoo pride generous comfort bravo hooray yay wow ooh aw ugh ouch
  yuck oops yikes phew gosh goodness bless merry hope wish luck lucky glad delighted delightful thrilled pleasure joy proud
  honour honor privilege touched relief relieved excited exciting love lovely adorable sweet gorgeous beautiful precious amazing
  awesome brilliant fantastic wonderful fabulous marvellous smashing magical splendid terrific thoughtful thoughts heart
  heartbreaking brave courage patience kindness achievement accomplishment milestone feat celebrate deserve annoyed annoying
  frustrated frustrating upset upsetting unsettling stress stressful worried worrying anxious nervous nerves butterflies
  scary scared frightening fright terrifying shock overwhelming overwhelmed daunting exhausting exhausted shattered
  tired miserable awful dreadful horrible terrible rotten nightmare sad grief gutted disappointed disappointing letdown
  embarrassed embarrassing confusing confused silly dumb stupid nuisance hassle headache mess pain tough rough sting
  understandable feel feeling imagine cope rooting cheering breath yourself yourselves shout holler hesitate`);

/** Words that a remark may be made of. Without one of the above they make none: "It's good for a week". */
export const SMALL_TALK =
  contentWords(`good great nice fine perfect best better bad hard difficult big huge little small
  long lot lots bit plenty kind warm warmest gentle calm peaceful smooth speedy safe happy fun poor dear oh real true truly
  deep deeply absolutely completely totally certainly genuinely sincerely honestly especially quite rather enough never ever
  always again ahead along already even least slightest sometimes soon today tomorrow tonight now day week weekend month
  morning afternoon evening night time moment minute season holiday christmas birthday anniversary wedding occasion trip
  journey adventure life world family friend people everyone anyone nobody someone both else other more most less first
  last new old next whole full right sure sound seem look go going goes gone come make made take taken give giving keep put
  say said hear heard see seeing read reading find found think thinking deal dealing happen happened start
  spend carry lose losing loss bear bearing sort try trying wait ask asking question help helpful hand chat talk share
  sharing reach touch check message contact writing choosing choice idea news word words situation experience trouble
  problem mistake mix step decision effort work job rest sleep recovery mend smile mind care enjoy stay through over
  back down off after before around together without anytime whenever nothing everything things ready hold hang worry
  understand natural matter mean welcome aboard guy boy girl stuff surprise support patient crop pop special spend want earned clear memories memory ease ears explain million nudge lighten load decide considerate realise getting watching reaching`);

/** What a customer could hold the business to. */
export const BENEFITS =
  contentWords(`free refund refunded credit discount upgrade voucher coupon complimentary bonus waived
  approved cancelled replacement compensation guarantee warranty included unlimited extra`);
