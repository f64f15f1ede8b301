import type { ChatReply, ChatRequest, DecisionReply, DecisionRequest } from '../../model.js';

/** A loaded model inside the engine process. It gets one call at a time, and should stop soon after `signal` aborts. */
export interface Engine {
  /** Its questions are texts to compare with the state, and no verdict rests on their language. */
  readonly onlyCompares?: boolean;
  decide(request: DecisionRequest, signal: AbortSignal): Promise<Omit<DecisionReply, 'model'>>;
  chat?(request: ChatRequest, signal: AbortSignal, onText?: (text: string) => void): Promise<Omit<ChatReply, 'model'>>;
}
